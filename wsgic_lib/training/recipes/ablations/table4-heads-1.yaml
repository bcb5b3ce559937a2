# Table IV: N_h = 1.
base: ablation-1500
model: {heads: 1}
