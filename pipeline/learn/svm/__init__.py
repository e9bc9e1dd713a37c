"""Support vector machines (SVM) and multiple kernel learning (MKL)."""
