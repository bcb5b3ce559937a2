# Table VI: a Transformer decoder.
base: ablation-1500
model: {decoder: transformer, grounding: gm, cls_token: false, rel_token: false}
