"""Recording, replay and all offline work: data, training and evaluation."""
