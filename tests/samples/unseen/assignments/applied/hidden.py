import numpy as np
import pandas as pd

from . import public as p


@p.prices.check(trials=4, weight=2)
def messy_prices(rng):
    """Reads refunds, large prices and gaps, and keeps the index."""
    a, b, c = rng.uniform(1, 900, 3)
    text = [f"-${a:.2f}", f" ${b * 1e6:,.2f} ", f"{c:.0f}", "", None, "2 for 1", "$0.00"]
    return (pd.Series([text[i] for i in rng.permutation(7)], index=rng.permutation(7) + 10),)


@p.income.check(trials=5, weight=2)
def empty_region(rng):
    """Handles a region with no incomes, and leaves the rest alone."""
    df = p.people(rng)
    df.loc[len(df)] = ["east", np.nan, np.nan]
    for value in [rng.uniform(100, 150), np.nan, np.nan]:
        df.loc[len(df)] = ["west", 40.0, value]
    df.index = rng.permutation(len(df)) * 2
    return (df,)


@p.totals.check(trials=5, weight=2)
def awkward_shop(rng):
    """Handles namesakes, unknown customers and customers who only cancelled."""
    customers, orders = p.shop(rng)
    customers.loc[len(customers)] = [40, "Bo"]
    customers.loc[len(customers)] = [41, "Zed"]
    for row in [[200, 40, 12.5, "paid"], [201, 41, 30.0, "cancelled"], [202, 99, 8.0, "paid"]]:
        orders.loc[len(orders)] = row
    return customers, orders


@p.tidy.check(trials=4, weight=2)
def whole_term(rng):
    """Handles a whole term, and scores of zero."""
    wide = p.marks(rng, rng.integers(10, 14))
    wide.loc[1, "week_3"] = 0
    return (wide,)


@p.past.check(trials=5, weight=2)
def shuffled(rng):
    """Handles shuffled rows and missing days."""
    df = p.sales(rng, "ABC")
    return df.iloc[rng.permutation(len(df))[2:]], int(rng.integers(2, 5))


@p.daily.check(trials=4, weight=2)
def any_dates(rng, trial):
    """Handles any dates, and longer gaps."""
    return (p.log(rng, ["2024-02-03", "2024-04-27"][trial % 2], [0, 1, 4, 5, 7]),)


@p.rent.check(trials=4, weight=2)
def new_city(rng):
    """Handles unseen and absent cities."""
    train = p.flats(rng, ["Bern", "Graz", "Lyon"] * rng.integers(3, 9))
    test = p.flats(rng, ["Graz", "Lyon", "Oslo", "Lyon"])
    return train, test.drop(columns="rent"), rng.uniform(0.2, 8)


@p.choose.check(trials=5, weight=2)
def more_values(rng):
    """Chooses from any list."""
    return *p.patients(rng, rng.integers(25, 60)), rng.permutation([1, 2, 4, 7, 12]).tolist()


@p.report.check(trials=4, weight=2)
def rare_classes(rng):
    """Handles classes that are never predicted, or never true."""
    y_true, y_pred = p.labels(rng)
    return np.append(y_true, ["ant", "dog"]), np.append(y_pred, ["fox", "elk"])
