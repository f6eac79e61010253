"""adelie's path. It pins an old NumPy, so it runs in a Python of its own."""

import sys
import time
from pathlib import Path

import adelie
import numpy as np


def take(name: str) -> np.ndarray:
    (path,) = Path().glob(f"{name}.*.in")
    return np.fromfile(path).reshape(-1, int(path.suffixes[0][1:])).T


def path() -> None:
    x, y, lambdas = take("x"), take("y")[:, 0], take("lambdas")[:, 0]
    options = {"tol": take("tolerance").item(), "early_exit": False, "progress_bar": False}
    seconds = []
    while len(seconds) < 2 or (len(seconds) < 4 and sum(seconds) < 5):
        start = time.perf_counter()
        # Its advice for a tall design is the covariance method, so both are tried.
        if x.shape[0] > x.shape[1] and len(seconds) % 2:
            gram = np.asfortranarray(x.T @ x / len(x))
            state = adelie.gaussian_cov(gram, x.T @ y / len(x), lmda_path=lambdas, **options)
        else:
            state = adelie.grpnet(x, adelie.glm.gaussian(y), lmda_path=lambdas, **options)
        seconds.append(time.perf_counter() - start)
        if seconds[-1] == min(seconds[1:], default=seconds[0]):
            state.betas.toarray().tofile("coefs.out")
    np.array(min(seconds[1:])).tofile("seconds.out")


if __name__ == "__main__":
    print(adelie.__version__) if sys.argv[1] == "version" else path()
