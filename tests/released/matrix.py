"""As the manual of 0.1.0 has it. Never change it: users have programs like it."""

from svdlab.formats.tables import read_table
from svdlab.jobs.matrix import compare_with_qr, decompose
from svdlab.samples.textbook import TERMS_18X9

result = decompose(read_table(TERMS_18X9.source).matrix(), 9)
print(result.factors.s, compare_with_qr(result).errors["Frobenius"])
