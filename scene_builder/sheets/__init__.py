"""Contact sheets, for judging shapes and homes by eye."""
