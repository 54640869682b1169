"""Questions from a team's own records: `build questions --labels`."""
