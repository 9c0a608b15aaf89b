"""What `bandits lab` and Binder add to JupyterLab and to its kernels."""
