"""What the host, the simulator and the build all need: errors, files, settings and framing."""
