"""Skills beyond reaching, on the same robot."""
