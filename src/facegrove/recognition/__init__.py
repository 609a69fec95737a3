"""The Recognizer, and the stages that take pictures and videos to results."""
