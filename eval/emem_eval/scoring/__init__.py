"""Result rows, the run folder that stores them, and the scores of many."""
