"""The code of python.md. It reads train.parquet, test.parquet and days/*.csv."""

import pandas as pd
from census_features import Census, Income, csv
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

features = Income(full_time=40)
train = features.fit_transform(pd.read_parquet("train.parquet"))
features.save("income.sinter")

served = Income.load("income.sinter", output="numpy")
matrix = served.transform(pd.read_parquet("test.parquet"))

features = Census().fit(csv("days/*.csv"), cache="sinter-cache")
print(features.cache_report_)  # hits, misses, damaged and files_read

rows = pd.read_parquet("train.parquet")
labels = rows.pop("rich")
model = Pipeline([("features", Income(output="numpy")), ("model", LogisticRegression())])
search = GridSearchCV(model, {"features__full_time": [35, 40, 45]}).fit(rows, labels)
