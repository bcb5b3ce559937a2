# Table II: RGM with [CLS] and [REL].
base: ablation
model: {grounding: rgm, cls_token: true, rel_token: true}
