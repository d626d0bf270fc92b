"""Pages for people: the viewer of episodes and runs, and `play`. Their HTML, CSS and scripts are in page/."""
