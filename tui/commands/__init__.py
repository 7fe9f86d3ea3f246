"""What each key does: a function of the screen that it was pressed on, imported when first used."""
