"""As the manual of 0.1.0 has it. Never change it: users have programs like it."""

from svdlab.formats.source import Source
from svdlab.formats.tables import read_table

table = read_table(Source("sites.csv", "Ort;Länge;Breite\nKöln;1,5;2\nUlm;3;4,25\n".encode()))
print(table.how.decimal, table.row_names, table.numbers())
