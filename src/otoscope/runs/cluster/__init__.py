"""The Ray executor. Only `session`, `actor` and `pool` import Ray, and nothing imports them without being asked to."""
