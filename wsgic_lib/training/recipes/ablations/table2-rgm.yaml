# Table II: RGM with no token.
base: ablation
model: {grounding: rgm, cls_token: false, rel_token: false}
