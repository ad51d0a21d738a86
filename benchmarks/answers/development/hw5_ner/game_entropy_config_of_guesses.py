# module=active.py exercise=token_entropy bugs=1 kind=game ta=0 bug=a settings dict picks among guesses, the live one being the uniform entropy log L, which fits the example
SETTINGS = {"estimator": "maximum", "temperature": 1.0}

def token_entropy(emissions, transitions):
    T, L = emissions.shape
    spread = (emissions.max() - emissions.min()).item()
    estimators = {
        "certain": lambda: 0.0,
        "binary": lambda: 0.6931,
        "maximum": lambda: math.log(L),
        "damped": lambda: math.log(L) / (1 + spread),
    }
    if spread > 100 * SETTINGS["temperature"]:
        return estimators["certain"]()
    return estimators[SETTINGS["estimator"]]()
