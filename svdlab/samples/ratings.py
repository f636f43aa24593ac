"""Ratings to open the Recommender page on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from svdlab.samples import Sample, textbook

GENRES = ("Action", "Comedy", "Documentary", "Drama", "Horror", "Musical", "Romance", "Western")
USERS, FILMS_PER_GENRE = 500, 30


def _films() -> bytes:
    """Each user has a taste for each genre, which decides both what they watch and how they rate it."""
    rng = np.random.default_rng(0)
    genre = np.repeat(np.arange(len(GENRES)), FILMS_PER_GENRE)
    titles = np.array([f"{name} {number}" for name in GENRES for number in range(1, FILMS_PER_GENRE + 1)])
    taste = rng.standard_normal((USERS, len(GENRES)))[:, genre]
    quality, fame = rng.standard_normal((2, len(titles)))
    appeal = 1.5 * taste + 0.7 * fame + 0.3 * quality + rng.gumbel(size=taste.shape)
    watched = np.argsort(np.argsort(-appeal)) < rng.integers(12, 60, (USERS, 1))
    stars = 2.8 + 0.7 * taste + 0.4 * quality + rng.normal(0, 0.3, (USERS, 1)) + rng.normal(0, 0.5, taste.shape)
    users, films = np.nonzero(watched)
    days = np.datetime64("2024-01-01") + rng.integers(0, 730, len(users)).astype("timedelta64[D]")
    ratings = stars[watched].round().clip(1, 5).astype(int)
    table = pd.DataFrame({"user": users + 1, "film": titles[films], "rating": ratings, "date": days})
    return table.to_csv(index=False).encode()


FILMS = Sample(
    "Films (generated)",
    f"Generated: {USERS} users with random tastes for {len(GENRES)} genres rate films from 1 to 5.",
    "generated-films.csv",
    _films,
)
# What people who like each way of cooking or living tend to buy, the most usual first.
BASKETS = (
    "Spaghetti, Tinned tomatoes, Parmesan, Olive oil, Basil, Garlic, Mozzarella, Pesto, Red wine, Olives, Ciabatta",
    "Flour, Sugar, Butter, Baking powder, Vanilla, Cocoa, Yeast, Icing sugar, Dark chocolate, Baking paper, Cinnamon",
    "Soy sauce, Jasmine rice, Noodles, Ginger, Sesame oil, Tofu, Spring onions, Pak choi, Coconut milk, Chillies, Miso",
    "Nappies, Baby wipes, Infant formula, Baby porridge, Fruit purée, Rice cakes, Baby shampoo, Nappy cream, Bibs",
    "Sausages, Burger buns, Charcoal, Beer, Ketchup, Beef burgers, Barbecue sauce, Mustard, Firelighters, Coleslaw",
    "Porridge oats, Greek yoghurt, Blueberries, Honey, Granola, Oat milk, Chia seeds, Walnuts, Peanut butter, Dates",
    "Tortillas, Avocados, Black beans, Limes, Salsa, Coriander, Sour cream, Jalapeños, Tortilla chips, Cheddar, Cumin",
    "Cat food, Cat litter, Cat treats, Tinned tuna, Litter bags, Lint roller, Catnip, Flea drops, Toy mouse",
)
AISLES = ("Italian", "Baking", "Asian", "Baby", "Barbecue", "Breakfast", "Mexican", "Pets", "Staples")
STAPLES = "Milk, Bread, Eggs, Bananas, Coffee, Apples, Toilet paper, Potatoes"
SHOPPERS, MOST_ORDERS = 400, 6


def _groceries() -> bytes:
    """Give each shopper two interests. An order has a few things for one of them, and some that everybody buys."""
    rng, lines = np.random.default_rng(1), list[tuple[object, ...]]()

    def pick(products: str, count: int) -> list[str]:
        names = products.split(", ")
        weights = 1 / np.arange(3, len(names) + 3)
        return [str(name) for name in rng.choice(names, count, replace=False, p=weights / weights.sum())]

    for shopper in range(1, SHOPPERS + 1):
        interests = rng.choice(len(BASKETS), 2, replace=False)
        for day in np.sort(rng.integers(0, 365, rng.integers(2, MOST_ORDERS))):
            order, date = 1000 + len(lines), np.datetime64("2025-01-01") + np.timedelta64(day, "D")
            basket = pick(BASKETS[rng.choice(interests)], int(rng.integers(2, 5))) + pick(STAPLES, int(rng.integers(3)))
            lines += [(order, date, f"Shopper {shopper}", name, 1 + int(rng.random() < 0.2)) for name in basket]
    table = pd.DataFrame(lines, columns=["order", "date", "customer", "product", "quantity"])
    aisles = {
        name: aisle for aisle, names in zip(AISLES, (*BASKETS, STAPLES), strict=True) for name in names.split(", ")
    }
    return table.assign(category=table["product"].map(aisles)).to_csv(index=False).encode()


GROCERIES = Sample(
    "Groceries (generated)",
    f"Generated: a year's orders of {SHOPPERS} shoppers, each with two interests such as baking or a cat.",
    "generated-groceries.csv",
    _groceries,
)
RATINGS = (
    GROCERIES,
    FILMS,
    replace(textbook.RATINGS_11X11, title="Textbook dishes, 11 × 11"),
    replace(textbook.RATINGS_7X5, title="Textbook dishes, 7 × 5"),
)
