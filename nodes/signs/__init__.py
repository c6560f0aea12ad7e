"""Traffic signs: their names, how a picture is prepared, and the shipped classifier."""
