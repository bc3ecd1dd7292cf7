import pandas as pd

rides = pd.read_csv("rides.csv")

# How many rides have no duration?
missing = rides["minutes"].isna().sum()

# The median duration from each station, as a Series.
medians = rides.groupby("station")["minutes"].median()

# Draw the medians as bars, and label the y axis. Keep the axes or the figure.
chart = medians.plot.bar(ylabel="Minutes")
