import { useGateway } from '../http/fixture';
import { feedProperty } from '../support/feed-property';
import { liveSuite } from '../support/live-suite';

const market = useGateway();

describe('a live feed', () => liveSuite(() => market));
describe('the feed', () => feedProperty(() => market, 25));
