"""Running an agent: in one episode, or resumably on a whole dataset."""
