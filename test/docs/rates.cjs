exports.rateOf = (currency) => ({ EUR: 0.9, GBP: 0.8 })[currency];
