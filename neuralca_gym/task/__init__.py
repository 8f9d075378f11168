"""The suppression task, in pure JAX. Every interface is a shell round `Task`."""
