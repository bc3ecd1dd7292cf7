"""Applied data science. No function may change its arguments."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def parse_prices(prices):
    """Turn a Series of text such as " $1,250.50" or "-$3.00" into floats, with the same index.

    Dollar signs, commas and outer spaces are ignored. Whatever is then not a number, such as
    "call us" or a missing value, becomes NaN.
    """
    text = prices.str.replace(r"[$,]", "", regex=True).str.strip()
    return pd.to_numeric(text, errors="coerce").astype(float)


def fill_income(df):
    """Return a copy of df with each missing `income` set to the median income of its `region`.

    If a region has no known income, use the median of all the incomes known in df.
    The index, the order of rows and all other columns stay as they are.
    """
    local = df.groupby("region")["income"].transform("median")
    return df.assign(income=df["income"].fillna(local).fillna(df["income"].median()))


def customer_totals(customers, orders):
    """Return one row for each customer, in any order: customer_id, name, n_orders and spent.

    customers has customer_id and name (names may repeat). orders has order_id, customer_id,
    amount and status. Count and add up only the orders whose status is not "cancelled".
    A customer with none gets 0 and 0. Orders of unknown customers are ignored.
    """
    kept = orders[orders["status"] != "cancelled"]
    totals = kept.groupby("customer_id")["amount"].agg(n_orders="size", spent="sum")
    joined = customers.join(totals, on="customer_id")
    return joined.fillna({"n_orders": 0, "spent": 0}).astype({"n_orders": int})


def tidy_scores(wide):
    """Reshape columns student, week_1, week_2, ... into the columns student, week and score.

    week is an integer. Leave out missing scores (0 is a score). Sort by student and then week,
    and number the rows from 0.
    """
    long = wide.melt("student", var_name="week", value_name="score").dropna()
    long["week"] = long["week"].str.removeprefix("week_").astype(int)
    return long.sort_values(["student", "week"], ignore_index=True)


def past_average(df, window):
    """Return, for each row, the mean `sales` of the same `store` on its `window` previous dates.

    The row's own sales are not included, and the result is NaN if the store has fewer than
    `window` earlier rows. df has store, date and sales, and its rows are in any order.
    Return a Series with the index of df, in the order of df.
    """
    by_store = df.sort_values("date").groupby("store")["sales"]
    return by_store.transform(lambda s: s.shift().rolling(window).mean()).reindex(df.index)


def daily_users(events):
    """Return the number of distinct users on each calendar day, as a Series.

    events has `user`, and `time` as text like "03/02/2024 17:45" (day first), in any order.
    The index is a sorted DatetimeIndex with every midnight from the first event's day to the
    last one's. A day with no events gets 0.
    """
    time = pd.to_datetime(events["time"], format="%d/%m/%Y %H:%M")
    return events.set_index(time)["user"].resample("D").nunique()


def predict_rent(train, test, alpha):
    """Fit Ridge(alpha) to train's `rent`, and return an array of predictions for test.

    `area` and `age` are imputed with the median and then standardised (as StandardScaler does).
    `city` is one-hot encoded, with no column dropped and no scaling, and an unseen city is all
    zeros. Everything is learned from train alone. test has no rent.
    """
    numeric = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    city = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    features = make_column_transformer((numeric, ["area", "age"]), (city, ["city"]))
    return make_pipeline(features, Ridge(alpha)).fit(train, train["rent"]).predict(test)


def choose_k(X, y, groups, ks):
    """Return (k, mae): the k in the list ks with the least cross-validated error, and that error.

    The model is StandardScaler and then KNeighborsRegressor(k), both fitted within each fold of
    GroupKFold(3). The error is the plain mean of the three folds' mean absolute errors.
    """
    errors = []
    for k in ks:
        model = make_pipeline(StandardScaler(), KNeighborsRegressor(k))
        scores = cross_val_score(
            model, X, y, groups=groups, cv=GroupKFold(3), scoring="neg_mean_absolute_error"
        )
        errors.append(-scores.mean())
    return ks[np.argmin(errors)], min(errors)


def class_report(y_true, y_pred):
    """Return a DataFrame with the columns precision, recall and f1, and a row for each class.

    y_true and y_pred are arrays of labels. The index is the sorted labels that occur in either.
    A ratio whose denominator is zero is 0.
    """
    labels = np.union1d(y_true, y_pred)
    true, said = y_true[:, None] == labels, y_pred[:, None] == labels
    hits, n_true, n_said = (true & said).sum(0), true.sum(0), said.sum(0)
    table = {"precision": hits / np.maximum(n_said, 1), "recall": hits / np.maximum(n_true, 1)}
    return pd.DataFrame({**table, "f1": 2 * hits / (n_true + n_said)}, index=labels)
