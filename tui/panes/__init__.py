"""The lists of the review screen. Each draws the same scene, so they never disagree."""
