"""What the back ends that speak HTTP share."""
