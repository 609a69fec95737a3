"""A learner with one hidden layer, for sets of thousands of rows."""
