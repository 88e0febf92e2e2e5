"""The paper's method: six classifiers over four Wiener features."""
