# Table II: GM with [CLS].
base: ablation
model: {grounding: gm, cls_token: true, rel_token: false}
