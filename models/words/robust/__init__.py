"""The default method: word vectors that tolerate misspelling and decode exactly."""
