"""Sources of homes: composed iTHOR rooms and ProcTHOR houses."""
