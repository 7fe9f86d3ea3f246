"""The screens. To add one to the review, write a module with `show(review)` and add `opens(...)` to its bindings."""
