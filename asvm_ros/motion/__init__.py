"""The trained model, its file, and the motion that it commands."""
