# Table II: GM with no token.
base: ablation
model: {grounding: gm, cls_token: false, rel_token: false}
