import { deskSuite } from '../support/desk-suite';
import { useGateway } from './fixture';

const market = useGateway();

deskSuite(() => market);
