"""Trains XGBoost on sinter's features, and checks that C++ serves the same predictions.

usage: train.py CENSUS_MODEL_PROGRAM
"""

import subprocess
import sys
import tempfile

import numpy as np
import xgboost


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([program, "prepare", folder], check=True)
        training = xgboost.DMatrix(np.load(f"{folder}/train.npy"), np.load(f"{folder}/labels.npy"))
        model = xgboost.train({"objective": "binary:logistic", "nthread": 1}, training, 20)
        model.save_model(f"{folder}/model.json")
        expected = model.predict(xgboost.DMatrix(np.load(f"{folder}/test.npy")))
        printed = subprocess.check_output([program, "serve", folder])

    served = np.array(printed.split(), dtype=np.float32)
    np.testing.assert_array_equal(served, expected)
    distinct = len(np.unique(served))
    if distinct < 100:
        sys.exit(f"only {distinct} distinct predictions: the model does not use its features")
    print(f"{len(served)} predictions are equal in C++ and Python")


if __name__ == "__main__":
    main(sys.argv[1])
