# Table II: RGM with [CLS].
base: ablation
model: {grounding: rgm, cls_token: true, rel_token: false}
