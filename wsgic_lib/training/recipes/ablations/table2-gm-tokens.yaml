# Table II: GM with [CLS] and [REL].
base: ablation
model: {grounding: gm, cls_token: true, rel_token: true}
