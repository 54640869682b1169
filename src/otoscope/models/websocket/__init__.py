"""What the back ends that stream over a WebSocket share."""
