"""The top-down model of Cai, Wang and Yap. Equation numbers are their paper's."""
