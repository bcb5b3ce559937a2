"""PAGNet (Song et al., 2019): an attention LSTM, an agent that searches for each word's box, and MIL."""
