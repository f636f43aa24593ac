"""What the columns of a list of ratings are called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from svdlab.formats.tables.table import unnamed

# A wider table is a list only if its headings name both users and items, since a film may well be called “Song”.
WIDEST_LIST = 60
MOST_COLUMNS = 500

_USER = "user|customer|cust|client|member|reviewer|rater|visitor|person|buyer|shopper|reader|listener|viewer|player"
_USER += "|student|respondent|diner|patron|borrower|household|account|profile"
_USER += "|kunden?|kund|nutzer|benutzer|utilisateur|cliente|usuario|utente|klant|klient"
_ITEM = "item|movie|film|product|prod|book|song|track|artist|album|game|anime|article|business|restaurant|place|hotel"
_ITEM += "|video|show|course|recipe|dish|joke|beer|wine|app|content|page"
_ITEM += "|artikel|produkt|produit|producto|produto|prodotto|artículo|articolo"
_KEY = "(id|idx|index|key|no|nr|num|number|nummer|code)"
_NUMBER_OF = "no?(?=de|du|client|produ(it|c?to)|art[ií]c|commande|pedido|ordine|order|invoice)"  # n_page is a count
_KEY_OF = f"(id|{_NUMBER_OF}|nº|num[eé]ro|número|code|c[oó]digo|codice|r[eé]f([eé]rence)?)(de|du)?"
_COUNT = "count|quantity|qty|play|playcount|listen|click|view|purchase|visit|units|time|hour|minute|weight"

# Each role's headings, the likeliest first. They are matched in lower case, with letters and digits alone.
PATTERNS = {
    "user": [
        *(f"{word}{_KEY}" for word in _USER.split("|")),
        f"({_USER})s?|uid|userpseudoid|kdnr|{_KEY_OF}({_USER})|клиент|покупатель"
        "|(用户|客户|顾客|会员|买家|顧客|ユーザー|고객)(id|编号|(会员)?名称?)?",
        f"({_USER})name",
        f"({_USER}|billing)?email(address|billing)?",
        f"session(s|name|{_KEY})?",
    ],
    "item": [
        *(f"{word}{_KEY}" for word in _ITEM.split("|")),
        rf"(parent)?asin|isbn\d*|(line)?({_ITEM}|variant)?sku|stockcode|iid|artnr|(物品|商品|产品|电影|상품)(id|编号|编码|コード)?|артикул",
        *(f"(id)?{word}s?|{_KEY_OF}{word}" for word in _ITEM.split("|")),
        f"(line|mastermetadata)?({_ITEM})(name|title)|title|productservice|(商品|产品)(名称?|标题)|товар",
        "barcode|ean|upc|gtin",
    ],
    "rating": [
        "ratings?|评分|評価|bewertung|valoración|оценка",
        f"({_USER}|{_ITEM}|review|star|overall|my|your)?(rating|score|stars|overall|rate|grade|vote|liked?)(value)?",
        r"(rating|score|stars)(outof)?\d+(to\d+)?",
    ],
    "count": [
        "(?!.*(stock|inventory)).*(quantity|qty).*",
        "menge|anzahl|quantité|qté|cantidad|quantità|quantidade|aa?ntal|ilość|количество|(购买)?数量|수량",
        f"(n|num|total|numberof)?({_COUNT})s?(counts?|played|ordered|sold)?(?<!^time)|playtime|msplayed|freq(uency)?",
        "(n|num|total|numberof)?orders|ordercount",
    ],
    "time": [
        r".*timestamp.*|ts|.*(时间|日期|日時)|.*datum|fecha|дата",
        r"(unix.*|review|rating|event|date)?time|(?!.*birth).*date.*|.*(ed|ing)(at|on)|when",
    ],
    "title": [
        f"((line)?({_ITEM}))?title",
        f"(line)?({_ITEM})name",
        "name|nom|nombre",
        f"({_ITEM})?(description|bezeichnung)|(商品|产品)名称?",
    ],
}

_ORDER = "order|invoice|basket|receipt|transaction|cart|bestell(ung)?|auftrags?|rechnungs?|commande|pedido|ordine"

# Columns that say more of a line or of an item, and have no part in telling a list from a grid.
DETAILS = {
    "order": [
        f"({_ORDER}){_KEY}|{_KEY_OF}({_ORDER})|订单(号|编号|id)?|注文(番号|id)|(номер)?заказа?",
        f"({_ORDER})(name)?",
    ],
    "category": [
        f"((line)?({_ITEM}))?(categor(y|ies|ía|ia)|catégorie|kategorie)(name)?|genres?|(商品)?(分类|类别)|категория",
        f"({_ITEM})(type|group)|department|warengruppe|category{_KEY}",
    ],
    "stock": [
        "(is|units|qty|quantity)?(instock|available|onhand)|availability|(lager)?bestand|库存|在庫|остаток",
        "(variant)?(stock|inventory)(qty|quantity|level|count|status)?",
    ],
}

# Numbers that often stand beside purchases and clicks, and rate nothing.
_OTHER = re.compile(
    f".*({_KEY}|price|cost|amount|total|revenue|age|year|month|day|week|zip|gender|sex|type|category|rank|position"
    "|stock.*|inventory.*|available|birth|profit|renewals|unit"
    "|order|invoice|basket|receipt|transaction|discount|disc|tax|sales|value|preis|betrag|rabatt|bestellung|prix|precio|号|价格?|金额)"
)


def roles_by_name(names: Sequence[str]) -> dict[str, str]:
    """The roles in a table that may be a grid, whose headings are then the names of items."""
    roles = headed_roles(names)
    return roles if len(names) <= WIDEST_LIST or {"user", "item"} <= roles.keys() else {}


def headed_roles(names: Sequence[str]) -> dict[str, str]:
    """The column of each role that a heading shows. No column has two roles."""
    free, roles = {name: _plain(name) for name in names[:MOST_COLUMNS]}, {}
    for role, patterns in PATTERNS.items():
        matches = (name for pattern in patterns for name, plain in free.items() if re.fullmatch(pattern, plain))
        if found := next(matches, None):
            roles[role] = found
            del free[found]
    has_quantity = re.fullmatch("|".join(PATTERNS["count"][:2]), _plain(roles.get("count", "")))
    if has_quantity and _plain(roles.get("rating", "")) == "rate":  # on an invoice, that is the price
        del roles["rating"]
    return roles


def columns_headed_as(role: str, names: Sequence[str]) -> list[str]:
    """List every column whose heading fits a role."""
    return [name for name in names[:MOST_COLUMNS] if re.fullmatch("|".join(PATTERNS[role]), _plain(name))]


def detail_column(detail: str, names: Sequence[str]) -> str | None:
    """Find the column of orders, categories or stock by its heading."""
    plain = {name: _plain(name) for name in names[:MOST_COLUMNS]}
    patterns = DETAILS[detail]
    if detail == "order" and "lineitemname" in plain.values():  # Shopify calls the order's number its name
        patterns = [*patterns, "name"]
    return next((name for pattern in patterns for name in plain if re.fullmatch(pattern, plain[name])), None)


def may_rate(name: str) -> bool:
    """Whether a column with this unfamiliar heading could hold ratings."""
    return name != unnamed(0) and not name.startswith("Unnamed") and not _OTHER.fullmatch(_plain(name))


def column_called(wanted: str | None, names: Sequence[str]) -> str | None:
    """By its name, in any case, or by its place from 1."""
    if wanted is None or wanted in names:
        return wanted
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    return next((name for name in names if name.casefold() == wanted.casefold()), None)


@dataclass(frozen=True)
class IdColumns:
    """For the table reader: the columns that may hold ids, and so must stay as they are written."""

    user: str | None = None
    item: str | None = None

    def __call__(self, names: Sequence[str]) -> list[str]:
        named = roles_by_name(names)
        ids = [
            column_called(self.user, names) or named.get("user"),
            column_called(self.item, names) or named.get("item"),
        ]
        # Another column with such a heading stands in for one that turns out to be empty.
        spare = [name for role in ("user", "item") if role in named for name in columns_headed_as(role, names)]
        return [name for name in ids if name] + spare + ([] if all(ids) else list(names[:3]))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
