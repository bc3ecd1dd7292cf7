import pandas as pd


def city_means(sales):
    """The mean price in each city."""
    return sales.groupby("city")["price"].mean()


def with_totals(sales):
    """Price, count and their product, as `total`."""
    return sales[["price", "count"]].assign(total=sales["price"] * sales["count"])


def filled(sales):
    """The discounts, with their median where one is missing."""
    return pd.Series(sales["discount"]).fillna(sales["discount"].median())
