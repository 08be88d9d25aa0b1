"""What every request must pass, whatever its route."""
