import numpy as np
import pandas as pd
from grader import Exercise

prices = Exercise("parse_prices", points=10)
income = Exercise("fill_income", points=10)
totals = Exercise("customer_totals", points=10, any_order=True)
tidy = Exercise("tidy_scores", points=10)
past = Exercise("past_average", points=10)
daily = Exercise("daily_users", points=10)
rent = Exercise("predict_rent", points=10)
choose = Exercise("choose_k", points=10)
report = Exercise("class_report", points=10)

NAMES = ["Ana", "Bo", "Cy", "Dee", "Eli", "Fay", "Gus", "Hal"]


@prices.check
def price_tags(rng):
    """Reads price tags."""
    values = [rng.uniform(1000, 9000), *rng.uniform(1, 900, rng.integers(2, 6))]
    return (pd.Series(rng.permutation([f"${v:,.2f}" for v in values] + ["call us"])),)


def people(rng):
    region = np.repeat(["north", "south"], rng.integers(4, 7, 2))
    n = len(region)
    df = pd.DataFrame({"region": region, "age": rng.integers(20, 70, n).astype(float)})
    df["income"] = rng.uniform(20, 90, n).round(1)
    df.loc[[0, n - 1], "income"] = np.nan
    return df.iloc[rng.permutation(n)].reset_index(drop=True)


@income.check
def two_regions(rng):
    """Fills the gaps in each region."""
    return (people(rng),)


def shop(rng):
    k, n = rng.integers(3, 7), rng.integers(5, 12)
    ids = rng.permutation(k) + 11
    customers = pd.DataFrame({"customer_id": ids, "name": NAMES[:k]})
    orders = pd.DataFrame({"order_id": np.arange(n) + 100, "customer_id": rng.choice(ids[1:], n)})
    orders["amount"] = rng.uniform(5, 90, n).round(2)
    orders["status"] = ["paid", "cancelled", "shipped", *rng.choice(["paid", "shipped"], n - 3)]
    return customers, orders


@totals.check
def small_shop(rng):
    """Adds up each customer's orders."""
    return shop(rng)


def marks(rng, weeks):
    n = rng.integers(2, 5)
    scores = rng.integers(1, 21, (n, weeks)).astype(float)
    scores[0, 1] = np.nan
    wide = pd.DataFrame(scores, columns=[f"week_{i + 1}" for i in range(weeks)])
    wide.insert(0, "student", rng.permutation(NAMES)[:n])
    return wide


@tidy.check
def few_weeks(rng):
    """Reshapes a few weeks."""
    return (marks(rng, rng.integers(2, 5)),)


def sales(rng, stores):
    dates = pd.date_range("2024-03-01", periods=rng.integers(5, 9))
    df = pd.DataFrame([(s, d) for d in dates for s in stores], columns=["store", "date"])
    return df.assign(sales=rng.uniform(10, 99, len(df)).round(1))


@past.check
def in_date_order(rng):
    """Averages each store's earlier sales."""
    return sales(rng, "AB"), int(rng.integers(2, 4))


def log(rng, start, days):
    day = np.repeat(days, rng.integers(2, 5, len(days)))
    minutes = rng.permutation(day * 1440 + rng.integers(0, 1440, len(day)))
    time = pd.Timestamp(start) + pd.to_timedelta(minutes, unit="min")
    users = rng.choice(NAMES[:3], len(day))
    return pd.DataFrame({"user": users, "time": time.strftime("%d/%m/%Y %H:%M")})


@daily.check
def one_week(rng):
    """Counts each day's users."""
    return (log(rng, f"2024-03-{rng.integers(13, 22)}", [0, 1, 3]),)


def flats(rng, cities):
    n = len(cities)
    df = pd.DataFrame({"area": rng.uniform(25, 140, n).round(), "city": rng.permutation(cities)})
    df["age"] = rng.uniform(0, 60, n).round()
    df["rent"] = (9 * df["area"] - 3 * df["age"] + rng.normal(400, 80, n)).round()
    df.loc[0, "area"] = df.loc[1, "age"] = np.nan
    return df


@rent.check
def known_cities(rng):
    """Predicts for known cities."""
    cities = ["Bern", "Graz", "Lyon"]
    train = flats(rng, cities * rng.integers(2, 5))
    return train, flats(rng, cities).drop(columns="rent"), rng.uniform(1.5, 5)


def patients(rng, n):
    X = rng.normal(size=(n, 2))
    y = 3 * X[:, 0] + X[:, 1] + rng.normal(0, 2, n)
    return X * [1, 20], y, rng.permutation(np.arange(n) % 5)


@choose.check
def three_values(rng):
    """Chooses among three values."""
    return *patients(rng, rng.integers(16, 25)), [1, 3, 5]


def labels(rng):
    classes = ["cat", "dog", "fox"]
    extra = rng.integers(3, 9)
    y_true = np.array([*classes, "cat", *rng.choice(classes, extra)])
    y_pred = np.array([*classes, "dog", *rng.choice(classes, extra)])
    order = rng.permutation(len(y_true))
    return y_true[order], y_pred[order]


@report.check
def three_classes(rng):
    """Reports on three classes."""
    return labels(rng)
