"""Cache models and sweeps, used by the simulator and on their own."""
