# Table VI: a plain LSTM, which sees only the mean of the patches.
base: ablation-1500
model: {grounding: none, cls_token: false, rel_token: false}
