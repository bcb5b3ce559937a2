# Table VII: a plain LSTM, on COCO.
base: ablation-coco
model: {grounding: none, cls_token: false, rel_token: false}
