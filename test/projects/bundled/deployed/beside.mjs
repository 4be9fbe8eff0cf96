export default () => 'beside';
