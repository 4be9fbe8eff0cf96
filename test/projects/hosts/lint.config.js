module.exports = [{ plugins: { spelling: require('eslint-plugin-spelling') }, rules: { 'spelling/words': 'warn' } }];
