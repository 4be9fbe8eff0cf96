exports.teh = 1;
