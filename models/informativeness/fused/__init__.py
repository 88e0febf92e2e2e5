"""The default method: a linear SVM over n-grams, style, Wiener features and word vectors."""
